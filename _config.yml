title: Learning, one row at a time
author: the olkcore developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", _build, _runtime, notebooks, node_modules, build, dist, olkcore, tests, benchmarks, "*.egg-info"]
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: "off"   # book/_ext runs them, in parallel
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

sphinx:
  local_extensions:
    olkbook: book/_ext
    olkcopies: book/_ext
    olktheme: book/_ext
  recursive_update: true
  config:
    extensions:   # in place of Jupyter Book's list, most of which only adds scripts to the pages
      - myst_nb
      - jupyter_book
      - sphinx_external_toc
      - sphinx_comments   # idle, but Jupyter Book always sets its option
      - sphinx_copybutton
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_proof
      - sphinx_exercise
      - sphinxcontrib.bibtex
      - olkbook
      - olkcopies
      - olktheme
    language: en
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_ivar: true
    strip_signature_backslash: true   # otherwise coef_ loses its underscore
    napoleon_use_rtype: false
    napoleon_use_param: false   # otherwise two parameters that share a description repeat it
    toc_object_entries_show_parents: hide
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    nb_code_prompt_show: "Show the {type}"
    nb_code_prompt_hide: "Hide the {type}"
    nb_merge_streams: true
    nb_render_markdown_format: myst   # the replication report prints tables with links
    numfig_format: {figure: "Figure %s", problem: "Problem %s"}
    numfig_secnum_depth: 1   # figures and equations are numbered within their chapter
    math_numfig: true
    prf_realtyp_to_countertyp:   # one count for all statements, so that a number says where to look
      {definition: theorem, lemma: theorem, proposition: theorem, corollary: theorem, example: theorem}
    html_math_renderer: typeset   # book/_ext/olkmath.py
    html_theme: basic   # under our own layout
    templates_path: [book/_templates]
    html_secnumber_suffix: " "
    html_permalinks_icon: "#"
    html_domain_indices: false
    html_copy_source: false   # readers get the copies that olkcopies writes
    html_static_path: [book/_static]
    html_js_files: [site.js]
    html_css_files: [layout.css, book.css, boxes.css, code.css, tables.css, print.css]
