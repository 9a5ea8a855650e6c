"""Users' tables, measurements and recipes, read as people save them. `tables` is the one way in."""
