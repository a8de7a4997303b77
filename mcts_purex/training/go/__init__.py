"""Distils the Go network from one of KataGo's."""
