"""Moving memories in and out of this store, in a form that means the same in any other."""
