* A linear program: how many chairs and tables should a workshop make?
*
*   maximise    30 chairs + 50 tables
*   subject to  2 chairs + 4 tables <= 100    (timber)
*               3 chairs + 2 tables <=  90    (labour)
*               0 <= chairs,  0 <= tables <= 20
*
* The optimum is 1350, with 20 chairs and 15 tables. Timber is worth 11.25 a unit, and labour 2.5.
NAME          workshop
OBJSENSE
    MAX
ROWS
 N  profit
 L  timber
 L  labour
COLUMNS
    chairs    profit    30
    chairs    timber    2
    chairs    labour    3
    tables    profit    50
    tables    timber    4
    tables    labour    2
RHS
    stock     timber    100
    stock     labour    90
BOUNDS
 UP demand    tables    20
ENDATA
