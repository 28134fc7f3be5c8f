"""Serial sections: carrying from another section of the block, and looking at both."""
