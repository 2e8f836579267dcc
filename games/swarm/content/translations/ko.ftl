### A model wrote these, and no native speaker has checked them.

advice = { $fire } 키를 누르세요. 포탑을 부순 뒤 코어를 부수세요
keys =
    방향키: 이동    { $fire }: 발사    { $bomb }: 폭탄    { $focus }: 저속    { $pause }: 메뉴
    { $rewind }: 되감기    { $quick-save }: 저장    { $quick-load }: 불러오기
second-player = { $join }: 두 번째 플레이어가 키보드 왼쪽으로 참가
victory = 승리! { $seconds }초
swarmed = 패배
again = { $retry } 키로 다시 하기

you = 나
ship = { $name }  목숨 { $lives }  폭탄 { $bombs }
bullets = 탄환 { $count }개

menu = 메뉴
paused = 일시 정지
give-up = 포기하기

action-move_x-negative = 왼쪽
action-move_x-positive = 오른쪽
action-move_y-negative = 위
action-move_y-positive = 아래
action-fire = 발사
action-bomb = 폭탄
action-focus = 저속 이동
action-pause = 메뉴
action-retry = 다시 하기
action-join = 참가
