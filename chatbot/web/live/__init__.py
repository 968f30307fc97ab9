"""The page's own endpoints: turns that outlive their request, and a view that follows the stored thread."""
