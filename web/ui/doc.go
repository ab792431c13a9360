// Package ui holds what all screens share: the shell, forms, tables and the static files.
package ui
