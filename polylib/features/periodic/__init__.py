"""The default feature set: environments and descriptors of the endless chain."""
