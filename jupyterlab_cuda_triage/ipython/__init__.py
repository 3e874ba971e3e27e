"""What `%load_ext jupyterlab_cuda_triage` runs. It needs only the standard library and IPython."""
