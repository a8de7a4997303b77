"""The tree below the root, written once for all games. It presents root moves as arms."""
