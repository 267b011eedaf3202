import zsir

# my first python program


def my_bot(v):
    moves = v.legal
    i = 0
    while i < len(moves):
        if moves[i][0] == "7":
            return moves[i]  # 7 beats everything
        i = i + 1
    i = 0
    while i < len(moves):
        if len(v.trick.moves) > 0 and moves[i][0] == v.trick.moves[0][0]:
            return moves[i]
        i = i + 1
    return moves[len(moves) - 1]


zsir.run(my_bot)
