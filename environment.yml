name: classeval
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.15
  - pip
  # conda-forge has no pandas for Python 3.15 yet, so the libraries come from pip. pyproject.toml has their versions.
  - pip:
      - jupyterlab
      - nbgrader
      - nbval
      - pandas
      - seaborn
      - statsmodels
      - -e .[dev]
