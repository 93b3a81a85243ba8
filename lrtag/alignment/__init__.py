"""Word alignment, and the projection of annotation along its links."""
