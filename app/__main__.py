"""`python -m app` is the `leapscope` command, and so is the double-click app."""

import sys

if sys.argv[1:] == ["--child"]:  # how that app, which has no Python, starts a child
    from samplers.isolation.service import main as serve

    serve()
else:
    from app.cli.main import main

    main()
