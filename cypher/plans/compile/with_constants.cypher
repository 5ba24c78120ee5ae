// Works out what does not depend on the member, once, and then binds the members.
{{constants}}
CALL (*) {
{{members}}
  RETURN n
}
