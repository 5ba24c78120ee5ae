LINK = dict(bias=-4, exact=3, inflected=2, typo=0, part=-2, loose=-3, name_similarity=1, rarity=1, share=2, inside_name=-3, schema_word=-2, function_words=-4, popularity=1, given=2, coherence=3, alone=3, typo_alone=1, cuts_word=-1, concepts=1, text=1)
ANSWER = dict(bias=-3, link=0.3, behind=-0.5, name_units=2, name_near=2, other_way=-2, wrong_way=-2, no_question=-6, unexplained=-1)
