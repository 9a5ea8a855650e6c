"""The workbench: pages in the browser, over the same store and the same Python functions as the commands."""
