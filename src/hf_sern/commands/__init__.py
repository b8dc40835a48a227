"""One module for each subcommand of `hf-sern`, with a `run(args)`, and what they share."""
