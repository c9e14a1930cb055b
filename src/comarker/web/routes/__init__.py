"""The pages and the HTTP API, one module for each job."""
