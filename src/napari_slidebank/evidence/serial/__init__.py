"""Serial sections: aligning two banks, and carrying the user's tumor, exclusions and regions from one to the other."""
