"""`python -m derivations` is the `derivations` command."""

from derivations.cli import main

if __name__ == "__main__":
    main()
