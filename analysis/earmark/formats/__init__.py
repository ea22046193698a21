"""Tables and label files, as other tools and people write them."""
