"""The browser game. Rules and agents run here, in Python; the pages only draw and send keys."""
