"""Starting, following and answering runs for people who are not in this process."""
