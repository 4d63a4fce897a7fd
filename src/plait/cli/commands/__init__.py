"""One module for each subcommand. Slow imports go inside the command, to keep `--help` quick."""
