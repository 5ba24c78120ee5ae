// Binds a variable to what any of some queries returns.
CALL () {
{{branches}}
}
