// The host's model of cross-lane steps. Every work-item makes its offer before any reads one.

struct Offer { bool taking_part; u32 value; };
static Offer offers[MAX_GROUP_SIZE];

#define OFFER(taking_part, value) BARRIER; offers[current] = {taking_part, value}; BARRIER

enum { NO_LANE = -1, ROW = 16, QUAD = 4 };

static int own_lane() { return current % WAVE_SIZE; }

static Offer offer_of(int lane) {
    const u32 slot = current - own_lane() + lane;
    return lane != NO_LANE && slot < volume(launch->group_size) ? offers[slot] : Offer{};
}

static u32 value_or(int lane, u32 otherwise) {
    return offer_of(lane).taking_part ? offer_of(lane).value : otherwise;
}

// The lane at `place` within the same aligned run of `size` lanes as this one.
static int within(int size, int place) { return own_lane() / size * size + place % size; }

static int quad_source(u32 selectors) { return within(QUAD, selectors >> 2 * (own_lane() % QUAD) & 3); }

static u32 READ_LANE(u32, u32 lane) { return offer_of(lane).value; }

static u32 READ_FIRST_LANE(u32) {
    int lane = 0;
    while (!offer_of(lane).taking_part) lane++;
    return offer_of(lane).value;
}

static u64 BALLOT(bool) {
    u64 votes = 0;
    for (int lane = 0; lane < WAVE_SIZE; lane++) votes |= (u64)value_or(lane, 0) << lane;
    return votes;
}

static u32 VOTES_BELOW(u64 votes) { return __builtin_popcountl(votes & ((1ul << own_lane()) - 1)); }
static u32 PULL(u32, u32 source, int reach) { return value_or(within(reach, source), 0); }
static u32 PUSH_XOR(u32, int flipped) { return value_or(own_lane() ^ flipped, 0); }
static u32 DPP8(u32, u32 selectors) { return value_or(within(8, selectors >> 3 * (own_lane() % 8) & 7), 0); }

static int row_source(u32 low, u32 high) {
    return within(ROW, ((u64)high << 32 | low) >> 4 * (own_lane() % ROW) & 15);
}

static u32 PERMLANE16(u32, u32 low, u32 high) { return value_or(row_source(low, high), 0); }
static u32 PERMLANEX16(u32, u32 low, u32 high) { return value_or(row_source(low, high) ^ ROW, 0); }

static u32 SWIZZLE(u32, u32 pattern) {
    if (pattern & 0x8000) return value_or(quad_source(pattern), 0);
    const int kept = pattern & 31, set = pattern >> 5 & 31, flipped = pattern >> 10 & 31;
    return value_or(within(32, ((own_lane() & kept) | set) ^ flipped), 0);
}

static int dpp_source(int control) {
    const int lane = own_lane(), place = lane % ROW, amount = control & 15;
    switch (control) {
    case 0x000 ... 0x0ff: return quad_source(control);
    case 0x101 ... 0x10f: return place + amount < ROW ? lane + amount : NO_LANE;  // row_shl
    case 0x111 ... 0x11f: return place >= amount ? lane - amount : NO_LANE;       // row_shr
    case 0x121 ... 0x12f: return within(ROW, place + ROW - amount);               // row_ror
    case 0x130: return lane + 1 < WAVE_SIZE ? lane + 1 : NO_LANE;                 // wave_shl
    case 0x134: return (lane + 1) % WAVE_SIZE;                                    // wave_rol
    case 0x138: return lane > 0 ? lane - 1 : NO_LANE;                             // wave_shr
    case 0x13c: return (lane + WAVE_SIZE - 1) % WAVE_SIZE;                        // wave_ror
    case 0x140: return lane ^ 15;                                                 // row_mirror
    case 0x141: return lane ^ 7;                                                  // row_half_mirror
    case 0x142: return lane - place - 1;                                          // row_bcast:15
    case 0x143: return 31;                                                        // row_bcast:31
    case 0x150 ... 0x15f: return within(ROW, amount);                             // row_share
    case 0x160 ... 0x16f: return lane ^ amount;                                   // row_xmask
    }
    __builtin_trap();
}

static u32 DPP(u32 old, u32, int control, int rows, int banks, bool zero_if_missing) {
    const bool enabled = rows >> own_lane() / ROW & banks >> own_lane() % ROW / QUAD & 1;
    return enabled ? value_or(dpp_source(control), zero_if_missing ? 0 : old) : old;
}
