"""Any table and target, turned into one typed and screened form."""
