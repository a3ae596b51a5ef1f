ontology:
  id: shop
  version: "1.0.0"
relationships:
  caused_by:
    description: What led to an incident
