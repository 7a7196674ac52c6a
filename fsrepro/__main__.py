"""`python -m fsrepro` is the `fsrepro` command."""

from fsrepro.cli import main

if __name__ == "__main__":
    main(prog_name="fsrepro")
