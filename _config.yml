title: Learning, one row at a time
author: the olkcore developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", _build, _runtime, node_modules, build, dist, olkcore, tests, benchmarks, "*.egg-info"]
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: "off"   # book/_ext runs them, in parallel
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx_proof
    - sphinx_exercise
  local_extensions:
    olkbook: book/_ext
    olktheme: book/_ext
  recursive_update: true
  config:
    language: en
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_ivar: true
    strip_signature_backslash: true   # otherwise coef_ loses its underscore
    napoleon_use_rtype: false
    toc_object_entries_show_parents: hide
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    nb_code_prompt_show: "Show the {type}"
    nb_code_prompt_hide: "Hide the {type}"
    nb_merge_streams: true
    nb_render_markdown_format: myst   # the replication report prints tables with links
    mathjax_path: mathjax/tex-chtml.js
    mathjax3_config:
      options: {enableMenu: false}   # the menu would load files that are not copied
    html_context: {default_mode: auto}   # otherwise every page logs a console error
    html_theme_options:
      navbar_persistent: []   # otherwise the chapter menu's button is dead
    html_static_path: [book/_static]
    html_js_files: [explore.js]
    html_css_files: [book.css, explore.css]
