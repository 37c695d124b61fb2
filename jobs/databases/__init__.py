"""The way to each database: URLs, connections, and the embedded PostgreSQL."""
