"""The close relatives of a lead polymer, each with the one change that makes it and its route."""
