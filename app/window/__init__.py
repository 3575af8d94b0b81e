"""The main window: its docks, menus, toolbar and frame clock."""
