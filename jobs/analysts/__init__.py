"""What analysts need around the tables: the site's stays, a read-only role, the dictionary and the OMOP export."""
