"""`zsir match`: plays two sides against each other and says which is stronger."""
