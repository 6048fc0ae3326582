"""What training minimises: the poster's objective, its rivals, or a user's own."""
