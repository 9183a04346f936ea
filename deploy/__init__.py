"""What runs vlogmine on other machines; docs/deploy.md explains it."""
