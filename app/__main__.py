"""`python -m app` is the `leapscope` command."""

from app.cli.main import main

main()
