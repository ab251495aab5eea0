"""One module for each page: it asks the services, and hands the answer to a template."""
