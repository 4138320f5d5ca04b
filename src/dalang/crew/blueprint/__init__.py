"""The documents by which `overview-` founds a crew."""
