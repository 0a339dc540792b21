format: jb-book
root: book/welcome
parts:
  - caption: Start here
    chapters:
      - file: book/00_tour
      - file: book/course
  - caption: I. One pass
    numbered: 1
    chapters:
      - file: book/01_stream
      - file: book/02_pam
  - chapters:   # with no caption and no number, a page stays with the part above
      - file: book/paper_pam
      - file: book/lab_pam
  - caption: II. Kernels at constant cost
    numbered: 1
    chapters:
      - file: book/03_fourier
      - file: book/04_width
      - file: book/05_regret
      - file: book/06_untuned
  - chapters:
      - file: book/paper_kernel
      - file: book/lab_kernel
  - caption: III. Wrong labels
    numbered: 1
    chapters:
      - file: book/07_loss
      - file: book/08_robust_svm
      - file: book/09_rates
  - chapters:
      - file: book/paper_robust
      - file: book/lab_robust
  - caption: IV. Forgetting
    numbered: 1
    chapters:
      - file: book/10_gibbs
      - file: book/11_unlearning
  - chapters:
      - file: book/paper_gibbs
      - file: book/lab_gibbs
  - caption: V. Practice
    numbered: 1
    chapters:
      - file: book/12_your_data
      - file: book/13_replication
  - caption: Toolkit
    numbered: 1
    style: alphaupper
    chapters:
      - file: book/toolkit_convexity
      - file: book/toolkit_kernels
      - file: book/toolkit_concentration
      - file: book/toolkit_entropy
  - caption: Reference
    chapters:
      - file: book/api
      - file: book/command
      - file: book/file_format
      - file: book/benchmarks
      - file: book/notation
      - file: book/glossary
      - file: book/bibliography
