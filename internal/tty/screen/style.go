package screen

import "strconv"

// A colour is 0 for the default, or one of these kinds plus its value.
type colour uint32

const (
	named   colour = 1 << 24 // the value is its parameter as a foreground, such as 31
	indexed colour = 2 << 24
	direct  colour = 3 << 24
	value   colour = 1<<24 - 1
)

type style struct {
	foreground, background colour
	attributes             uint16 // bit n is parameter n, from bold to crossed out
	link                   uint16 // the number of a text
}

const underline = 4

// apply acts on the parameters of SGR. An underline's shape and colour are not kept.
func (st *style) apply(p *params) {
	for i := 0; i < p.count; i++ {
		switch n := p.values[i]; {
		case p.joined[i] && i > 0:
		case n == 0:
			*st = style{link: st.link}
		case n == underline && i+1 < p.count && p.joined[i+1] && p.values[i+1] == 0:
			st.attributes &^= 1 << underline
		case n <= 9:
			st.attributes |= 1 << n
		case n == 21:
			st.attributes |= 1 << underline
		case n == 22:
			st.attributes &^= 1<<1 | 1<<2
		case n >= 23 && n <= 29:
			st.attributes &^= 1 << (n - 20)
		case n >= 30 && n <= 37, n >= 90 && n <= 97:
			st.foreground = named + colour(n)
		case n >= 40 && n <= 47, n >= 100 && n <= 107:
			st.background = named + colour(n-10)
		case n == 38:
			st.foreground, i = p.colour(i)
		case n == 48:
			st.background, i = p.colour(i)
		case n == 58:
			_, i = p.colour(i)
		case n == 39:
			st.foreground = 0
		case n == 49:
			st.background = 0
		}
	}
}

// colour reads the colour that follows parameter i, and says where it ends.
func (p *params) colour(i int) (c colour, last int) {
	channel := func(i int) colour { return colour(p.at(i) & 0xff) }
	switch p.at(i + 1) {
	case 5:
		return indexed + channel(i+2), i + 2
	case 2:
		if i+5 < p.count && p.joined[i+5] {
			i++ // past the colour space of 38:2::r:g:b
		}
		return direct + channel(i+2)<<16 + channel(i+3)<<8 + channel(i+4), i + 4
	}
	return 0, i + 1
}

func (st *style) appendParams(out []byte) []byte {
	out = append(out, '0')
	for n := range 10 {
		if st.attributes&(1<<n) != 0 {
			out = append(out, ';', '0'+byte(n))
		}
	}
	return st.background.appendParams(st.foreground.appendParams(out, 0), 10)
}

func (c colour) appendParams(out []byte, offset colour) []byte {
	var numbers []colour
	switch v := c & value; c - v {
	case named:
		numbers = []colour{v + offset}
	case indexed:
		numbers = []colour{38 + offset, 5, v}
	case direct:
		numbers = []colour{38 + offset, 2, v >> 16, v >> 8 & 0xff, v & 0xff}
	}
	for _, n := range numbers {
		out = strconv.AppendUint(append(out, ';'), uint64(n), 10)
	}
	return out
}

// appendChange takes a viewer from one style to another.
func (s *Screen) appendChange(out []byte, from, to style) []byte {
	if from.link != to.link {
		address := ""
		if to.link != 0 {
			address = s.texts.list[to.link-1]
		}
		out = appendLink(out, address)
	}
	if from.link = to.link; from != to {
		out = append(to.appendParams(append(out, "\x1b["...)), 'm')
	}
	return out
}
