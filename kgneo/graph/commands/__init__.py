"""The commands, a file and a class for each job. A class's docstring is its heading in `kgneo --help`."""
