"""The routes of the pages that need only the library."""
