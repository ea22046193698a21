"""Background work, kept in the database so that none is lost when a worker dies."""
