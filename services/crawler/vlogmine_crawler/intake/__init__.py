"""How files, folders and watched folders enter the pipeline."""
