"""Charts, and the HTML report that embeds them. Nothing here imports Qt: the window shows the same images."""
