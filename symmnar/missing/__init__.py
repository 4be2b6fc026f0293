"""Missing-data theory: mechanisms, identification and sensitivity."""
