"""What the adapters offer: each operation's arguments and logic, declared once. Adapters reach the store only here."""
