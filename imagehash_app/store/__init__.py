"""All the SQL. A table group's functions take a connection and leave transactions to the caller."""
