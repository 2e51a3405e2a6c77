# What compiles and runs the scripts in SSIS packages.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mono=6.12
