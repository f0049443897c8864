"""Association measures as formula trees."""
