// Whether a node has labels, none of them kgneo's or left out by the user.
size(labels(_)) > 0 AND none(label IN labels(_) WHERE label =~ 'Kg[A-Z].*' OR label IN $left_out)
