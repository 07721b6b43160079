name: classeval
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - anywidget>=0.9.13
  - formulaic>=1.2
  - glum>=3.1
  - ipython>=8.24
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbgrader>=0.9.5
  - numpy>=2.0
  - pandas>=2.2.2
  - scikit-learn>=1.5
  - scipy>=1.13
  - seaborn>=0.13.2
  - statsmodels>=0.14.4
  - threadpoolctl>=3.1
  - pip
  - pip:
      - -e .
