package screen

const maxParams, maxParam = 32, 1<<16 - 1

// params are the numbers of a control sequence. A missing one is 0.
type params struct {
	values [maxParams]int
	joined [maxParams]bool // to the one before, by a colon
	count  int
}

// parse also returns the bytes before and after the numbers, which are part of
// the sequence's name.
func (p *params) parse(text []byte) (prefix, suffix byte, ok bool) {
	if len(text) > 0 && text[0] >= '<' {
		prefix, text = text[0], text[1:]
	}
	if end := len(text) - 1; end >= 0 && text[end] < '0' {
		suffix, text = text[end], text[:end]
	}
	p.count, p.values[0] = 1, 0
	for _, b := range text {
		switch last := &p.values[p.count-1]; {
		case b >= '0' && b <= '9':
			*last = min(*last*10+int(b-'0'), maxParam)
		case (b == ';' || b == ':') && p.count < maxParams:
			p.values[p.count], p.joined[p.count] = 0, b == ':'
			p.count++
		default:
			return 0, 0, false
		}
	}
	return prefix, suffix, true
}

func (p *params) all() []int { return p.values[:p.count] }

func (p *params) at(i int) int {
	if i < p.count {
		return p.values[i]
	}
	return 0
}

func (s *Screen) controlSequence(arguments []byte, final byte) (show bool) {
	prefix, suffix, ok := s.params.parse(arguments)
	switch name := [3]byte{prefix, suffix, final}; {
	case !ok:
		return false
	case prefix == 0 && suffix == 0 && (s.move(final) || s.edit(final)):
		return true
	default:
		return s.configure(name) || s.answer(name)
	}
}

func (s *Screen) move(final byte) (known bool) {
	switch n := max(1, s.params.at(0)); final {
	case 'A':
		s.moveDown(s.x, -n)
	case 'B', 'e':
		s.moveDown(s.x, n)
	case 'C', 'a':
		s.moveTo(s.x+n, s.y)
	case 'D':
		s.moveTo(s.column()-n, s.y)
	case 'E':
		s.moveDown(0, n)
	case 'F':
		s.moveDown(0, -n)
	case 'G', '`':
		s.moveTo(n-1, s.y)
	case 'H', 'f':
		s.place(s.params.at(1)-1, n-1)
	case 'd':
		s.place(s.x, n-1)
	case 'I':
		s.tab(n)
	case 'Z':
		s.tab(-n)
	case 's':
		s.saved = s.cursor
	case 'u':
		s.restoreCursor()
	default:
		return false
	}
	return true
}

func (s *Screen) edit(final byte) (known bool) {
	switch n := max(1, s.params.at(0)); final {
	case 'm':
		s.pen.apply(&s.params)
	case 'K':
		s.eraseInLine(s.params.at(0))
	case 'J':
		s.eraseInDisplay(s.params.at(0))
	case 'X':
		s.x = s.column()
		s.lines[s.y].erase(s.x, min(s.x+n, s.cols), s.pen.background)
	case '@':
		s.x = s.column()
		s.insertCells(n)
	case 'P':
		s.x = s.column()
		s.deleteCells(n)
	case 'L', 'M':
		s.editLines(final == 'L', n)
	case 'S':
		s.scrollUp(s.top, n)
	case 'T':
		s.scrollDown(s.top, n)
	case 'b':
		for i := 0; i < n && s.last != 0; i++ {
			s.print(s.last)
		}
	case 'g':
		if s.params.at(0) == 0 {
			s.ownTabs()[s.column()] = false
		} else if s.params.at(0) == 3 {
			clear(s.ownTabs())
		}
	case 'r':
		s.setMargins(n-1, s.params.at(1)-1)
	default:
		return false
	}
	return true
}

func (s *Screen) editLines(insert bool, n int) {
	if s.y < s.top || s.y > s.bottom {
		return
	}
	if s.x = 0; insert {
		s.scrollDown(s.y, n)
	} else {
		s.scrollUp(s.y, n)
	}
}

func (s *Screen) setMargins(top, bottom int) {
	if bottom < 0 || bottom >= s.rows {
		bottom = s.rows - 1
	}
	if top < bottom {
		s.top, s.bottom = top, bottom
		s.place(0, 0)
	}
}

func (s *Screen) eraseInLine(part int) {
	switch l := s.lines[s.y]; part {
	case 0:
		l.erase(s.x, s.cols, s.pen.background)
		l.wrapped = l.wrapped && s.x == s.cols
	case 1:
		l.erase(0, s.column()+1, s.pen.background)
	case 2:
		s.eraseLines(l)
	}
}

func (s *Screen) eraseInDisplay(part int) {
	s.eraseInLine(part)
	switch part {
	case 0:
		s.eraseLines(s.lines[s.y+1:]...)
	case 1:
		s.eraseLines(s.lines[:s.y]...)
	case 2:
		s.eraseLines(s.lines...)
	case 3:
		if s.onMain() {
			s.history = history{}
		}
	}
}
